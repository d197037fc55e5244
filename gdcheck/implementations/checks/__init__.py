"""What is asked of a program or a recording, and how far off a right answer may be."""
