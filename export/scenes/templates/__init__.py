"""Files that run in the engines. Those of Unreal are Python 3.9, and most of them import its editor."""
