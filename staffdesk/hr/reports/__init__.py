"""What each tool answers: headline figures first, then the detail from which a card is drawn."""
