from protorun.cli.main import main

main()
