"""What puts the files together as a level, for each engine."""
