import os

# Before any fixture, and for the processes that tests start, too.
os.environ["BEDSIDE_STEADY_VOICE"] = "1"
