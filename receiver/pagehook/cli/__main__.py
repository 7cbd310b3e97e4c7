from pagehook.cli.main import main

main()
