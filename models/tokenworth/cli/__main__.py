from tokenworth.cli.main import main

main()
