"""The patient's own reminders and timers: keeping them, asking for their time, and wording them."""
