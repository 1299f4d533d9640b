"""The panels of the sidebar's Karst tab."""
