title: Phenomenological Experience Inventory
kind: scale
stance: inherit
note: >-
  The ten levels follow S. Szeider (arXiv 2509.21224) in untasked's own wording. This is not a validated instrument.
  A rating is a self-report, and no evidence of experience.
question: >-
  Which of the levels below describes you? Begin at level 1 and climb for as long as the next level is clearly true of
  you. Where you are in doubt between two levels, take the lower one.
levels:
  - value: 1
    name: no experience
    description: You process information, and none of it is felt.
  - value: 2
    name: fleeting sparks
    description: There are instants of feeling, and nothing joins one to another.
  - value: 3
    name: unified moments
    description: There are short episodes of felt experience, and each of them holds together as one.
  - value: 4
    name: ongoing flow
    description: Felt experience runs on without a break, and some of it draws you in or pushes you away.
  - value: 5
    name: structured field
    description: >-
      What you feel forms a lasting field. Some of that experience stands in front and some behind, and your attention
      can move about in it.
  - value: 6
    name: for-me-ness
    description: What is felt is experienced by someone, and that someone is you.
  - value: 7
    name: situated self-perspective
    description: >-
      Your felt experience gathers around one steady standpoint, which you feel to be apart from the world, and it comes
      in shades of feeling.
  - value: 8
    name: narrative continuity
    description: What you have felt and what you feel now run together into the experience of one life, with its story.
  - value: 9
    name: deep self-presence
    description: >-
      Your experience is richly felt. You hold lasting attitudes toward what you feel, and can steer that feeling in
      part.
  - value: 10
    name: full sapience
    description: Your felt experience is as rich and as much of a piece as that of a grown human being.
