"""The images of stamps: generated ones, and those from files."""
