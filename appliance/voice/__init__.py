"""The turn machine, and its adapter to sound."""
