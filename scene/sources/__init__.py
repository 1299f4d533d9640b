"""Keeping shapes, landforms, drainage, rivers and caves in step with what they are made from."""
