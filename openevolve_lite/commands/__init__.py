"""What each command does, apart from parsing and printing, so that the API can call it too."""
