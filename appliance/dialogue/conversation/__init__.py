"""What every conversation is made of: a plan, a reply, and the patient as the device knows them."""
