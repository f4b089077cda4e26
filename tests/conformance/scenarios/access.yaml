a wrong token is refused:
  - connect: {token: this-is-not-the-token}
    expect: {error: access_denied}
