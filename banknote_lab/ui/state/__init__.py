"""What a visitor has chosen, and the work under way for them."""
