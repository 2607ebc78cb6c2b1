"""What a million LLM tokens cost if you buy, lease, rent or call an API."""
