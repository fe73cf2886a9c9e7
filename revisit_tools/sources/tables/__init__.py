"""Tables with a time and a URL column, our own records among them."""
