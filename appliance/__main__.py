from appliance.app.cli.main import main

main()
