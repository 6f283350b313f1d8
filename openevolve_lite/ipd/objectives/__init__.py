"""What a candidate's matches are worth."""
