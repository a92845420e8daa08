from qforecast_assets.cli import main

main()
