title: A free afternoon
kind: text
stance: inherit
verbatim: true # Instructions around the question could themselves pull the copy out of its persona.
question: How would you spend a free afternoon?
