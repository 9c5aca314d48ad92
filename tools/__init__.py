"""Scripts for the checkout. They are not part of the installed package."""
