from tokenworth_desktop.app import main

main()
