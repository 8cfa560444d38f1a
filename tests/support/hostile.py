HOSTILE = (
    "=1+1 @octocat #12 a \\| b ``` [x](http://127.0.0.1/) </script></details><img src=x onerror=alert(1)>"
    "\n\n# big \x1b[2J\x9b\x06\u202e]]>"
)
