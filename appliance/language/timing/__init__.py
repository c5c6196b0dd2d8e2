"""The one grammar of times, lengths, days and dates: for the card, the care page, reminders and a form's answers.

`words` gives each word its meanings, and `templates` puts them together. A reader takes words and a position, and
yields every reading that begins there with its end, so its caller always knows which words are left over.
"""
