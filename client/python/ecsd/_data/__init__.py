"""Components, and their values between Python's types and the server's layouts."""
