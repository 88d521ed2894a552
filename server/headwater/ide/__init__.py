"""What an editor asks for. Plain data goes in and out: nothing here knows LSP."""
