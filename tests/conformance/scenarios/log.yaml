the log gives back what was written:
  - write_log: {text: quiet, level: info}
  - write_log: {text: the bridge is down ⚠, level: error}
  - read_log: {tail: 1, level: error}
    expect: {lines: [{level: error, source: driver, text: the bridge is down ⚠}]}

a follower gets each new line once, across a lost connection:
  - write_log: {text: old, level: error}
  - follow_log: {level: error}
  - write_log: {text: first, level: error}
  - {next_log_line: {}, expect: {level: error, source: driver, text: first}}
  - fault: disconnect
  - write_log: {text: second, level: error}
  - {next_log_line: {}, expect: {text: second}}
