"""What both dialogs and panels draw."""
