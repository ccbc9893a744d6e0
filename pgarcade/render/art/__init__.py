"""The six games, drawn for people from nothing but the pixels that the policy sees."""
