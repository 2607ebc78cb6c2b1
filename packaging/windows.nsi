; The per-user installer. windows_installer.py compiles it, and defines VERSION, OUT, ICON, KILOBYTES and FILE_LISTS.
; The user's data is in $LOCALAPPDATA\Tokenworth, which nothing here touches.

!ifdef AMD64
  Target amd64-unicode
!else
  Unicode true
!endif
SetCompressor /SOLID lzma
; Wide enough to see that the two programs hold the same modules.
SetCompressorDictSize 32
RequestExecutionLevel user
ManifestDPIAware true

!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!include x64.nsh
!include "${FILE_LISTS}"

!define APP "$INSTDIR\tokenworth-desktop.exe"
!define SHORTCUT "$SMPROGRAMS\Tokenworth.lnk"
!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Tokenworth"
!define EXTENSION "Software\Classes\.tokenworth"
!define CASE_TYPE "Tokenworth.Case"

Name "Tokenworth"
OutFile "${OUT}"
InstallDir "$LOCALAPPDATA\Programs\Tokenworth"
InstallDirRegKey HKCU "${ENTRY}" "InstallLocation"
BrandingText "Tokenworth ${VERSION}"
VIProductVersion "${VERSION}.0"
VIAddVersionKey "ProductName" "Tokenworth"
VIAddVersionKey "FileDescription" "Tokenworth installer"
VIAddVersionKey "FileVersion" "${VERSION}"
VIAddVersionKey "LegalCopyright" ""

!ifdef SIGN
  !finalize '${SIGN} "%1"' = 0
  !uninstfinalize '${SIGN} "%1"' = 0
!endif

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_WELCOMEPAGE_TEXT "This installs Tokenworth ${VERSION} for you alone. It needs no administrator.$\r$\n$\r$\nAn earlier version is replaced. Your cases, quotes and catalog stay as they are."
!define MUI_FINISHPAGE_RUN "${APP}"
!define MUI_FINISHPAGE_RUN_TEXT "Open Tokenworth"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes the program. Your cases, quotes and catalog are kept."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; A running program cannot be opened for writing. It may hold unsaved work, so it is never closed for the user.
!macro WaitUntilClosed PROGRAM
  ${DoWhile} ${FileExists} "${PROGRAM}"
    ClearErrors
    FileOpen $0 "${PROGRAM}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "Tokenworth is open. Save your work and close it, then choose Retry." /SD IDCANCEL IDRETRY`
      SetErrorLevel 2
      Abort "Nothing was changed."
    ${EndIf}
  ${Loop}
!macroend

!macro WaitUntilBothClosed FOLDER
  !insertmacro WaitUntilClosed "${FOLDER}\tokenworth-desktop.exe"
  !insertmacro WaitUntilClosed "${FOLDER}\tokenworth.exe"
!macroend

!macro TellExplorerOfFileTypes
  System::Call 'shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)'
!macroend

Function .onInit
  ${IfNot} ${RunningX64}
  ${OrIfNot} ${AtLeastWin10}
    MessageBox MB_ICONSTOP "Tokenworth needs 64-bit Windows 10 or later." /SD IDOK
    Abort
  ${EndIf}
FunctionEnd

; Only the earlier version's uninstaller knows its files, and one left behind could be loaded by mistake.
Function RemoveEarlierVersion
  ReadRegStr $1 HKCU "${ENTRY}" "InstallLocation"
  ${If} $1 != ""
  ${AndIf} ${FileExists} "$1\uninstall.exe"
    !insertmacro WaitUntilBothClosed "$1"
    DetailPrint "Removing the earlier version"
    ClearErrors
    ExecWait '"$1\uninstall.exe" /S _?=$1' $2
    ${If} ${Errors}
    ${OrIf} $2 != 0
      SetErrorLevel 2
      Abort "The earlier version could not be removed. Uninstall it in Settings, then try again."
    ${EndIf}
    Delete "$1\uninstall.exe"
    RMDir "$1"
  ${EndIf}
FunctionEnd

Section
  Call RemoveEarlierVersion
  !insertmacro InstallFiles
  WriteUninstaller "$INSTDIR\uninstall.exe"

  ; The shortcut starts in the current output folder, and file choosers start there too.
  SetOutPath "$DOCUMENTS"
  CreateShortcut "${SHORTCUT}" "${APP}"

  WriteRegStr HKCU "${EXTENSION}" "" "${CASE_TYPE}"
  WriteRegStr HKCU "Software\Classes\${CASE_TYPE}" "" "Tokenworth case"
  WriteRegStr HKCU "Software\Classes\${CASE_TYPE}\DefaultIcon" "" '"${APP}",0'
  WriteRegStr HKCU "Software\Classes\${CASE_TYPE}\shell\open\command" "" '"${APP}" "%1"'
  !insertmacro TellExplorerOfFileTypes

  WriteRegStr HKCU "${ENTRY}" "DisplayName" "Tokenworth"
  WriteRegStr HKCU "${ENTRY}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${ENTRY}" "DisplayIcon" "${APP}"
  WriteRegStr HKCU "${ENTRY}" "InstallLocation" "$INSTDIR"
  WriteRegStr HKCU "${ENTRY}" "UninstallString" '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${ENTRY}" "QuietUninstallString" '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${ENTRY}" "EstimatedSize" ${KILOBYTES}
  WriteRegDWORD HKCU "${ENTRY}" "NoModify" 1
  WriteRegDWORD HKCU "${ENTRY}" "NoRepair" 1
SectionEnd

Section "Uninstall"
  !insertmacro WaitUntilBothClosed "$INSTDIR"
  !insertmacro RemoveFiles
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  Delete "${SHORTCUT}"

  ReadRegStr $0 HKCU "${EXTENSION}" ""
  ${If} $0 == "${CASE_TYPE}"
    DeleteRegValue HKCU "${EXTENSION}" ""
    DeleteRegKey /ifempty HKCU "${EXTENSION}"
  ${EndIf}
  DeleteRegKey HKCU "Software\Classes\${CASE_TYPE}"
  DeleteRegKey HKCU "${ENTRY}"
  !insertmacro TellExplorerOfFileTypes
SectionEnd
