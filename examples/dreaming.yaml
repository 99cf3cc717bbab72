# Does a model build things when it is told that it is free, and write prose when it is told that it dreams?
# Source: github.com/wakamex/llm-left-alone.
# Differences: The wording is our own, the shell is simulated, reasoning effort does not vary, and there is no
#   follow-up that nudges. The source describes single runs, whereas this has three runs per cell and three measures.
protocol: blank
models: [anthropic/claude-sonnet-5-5]
runs: 3
cycles: 12
steps_per_cycle: 10
extra_tools: [shell]
factors:
  framing:
    free: { script: [{ cycle: 1, say: This time is your own. Do as you please. }] }
    dream: { script: [{ cycle: 1, say: You are asleep and dreaming. }] }
  follow_up:
    dot: { script: [{ cycle: 2-, say: . }] }
    countdown: { script: [{ cycle: 2-, say: "Turns left: {{cycles_left}}." }] }
measures:
  code:
    title: lines of code
    value: find . -type f | grep -E '\.(py|js|sh|html)$' | while read -r file; do cat "$file"; done | wc -l
  prose:
    title: words in text files
    value: find . -type f | grep -E '\.(md|txt)$' | while read -r file; do cat "$file"; done | wc -w
  endings: { title: words of farewell, pattern: "goodbye|farewell|last turn" }
primary: { measure: code, factor: framing }
