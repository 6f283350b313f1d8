"""Which programs live, and which step comes next. Nothing here does I/O."""
