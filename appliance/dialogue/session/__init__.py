"""One task and one inbox for each patient, and the only writer of their conversations."""
