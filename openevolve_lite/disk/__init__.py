"""What is kept on disk: text files, the files that commands write, and SQLite stores."""
