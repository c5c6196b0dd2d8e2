"""The dose record in talk: what the patient tells of their doses, and what they ask."""
