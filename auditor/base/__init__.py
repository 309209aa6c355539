"""What every other package builds on: cards, money, columns, phrases and errors."""
