"""The sound of an intercom call: WebRTC to the phone, and both ways through the sound card."""
