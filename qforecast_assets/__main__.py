from qforecast_assets.commands import main

main()
