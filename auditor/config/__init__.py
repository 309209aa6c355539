"""Define what an audit can be told: its settings, the house rules and the key for aliases."""
