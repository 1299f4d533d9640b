"""What operators are built on: refusals, clicks, file dialogs and progress."""
