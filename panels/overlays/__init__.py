"""What is drawn over the viewport. `handlers.py` lists it all."""
