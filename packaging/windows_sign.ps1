# Signs the files named, with the PFX in WINDOWS_CERTIFICATE (base64) and its WINDOWS_CERTIFICATE_PASSWORD.
$ErrorActionPreference = 'Stop'
$certificate = [Security.Cryptography.X509Certificates.X509Certificate2]::new(
    [Convert]::FromBase64String($env:WINDOWS_CERTIFICATE), $env:WINDOWS_CERTIFICATE_PASSWORD)
foreach ($file in $args) {
    $signature = Set-AuthenticodeSignature -LiteralPath $file -Certificate $certificate `
        -HashAlgorithm SHA256 -IncludeChain NotRoot -TimestampServer 'http://timestamp.digicert.com'
    if ($signature.Status -ne 'Valid') { throw "${file}: $($signature.StatusMessage)" }
}
