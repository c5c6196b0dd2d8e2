"""The daemon, the commands, GPIO, the doctor and simulation."""
