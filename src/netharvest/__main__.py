from netharvest.cli.main import main

main()
