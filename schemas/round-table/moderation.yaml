type: object
additionalProperties: false
required: [rift, assumptions, diagram, next_question, deeper_question]
properties:
  rift: {type: string, minLength: 1, description: one or two sentences that can be read alone}
  assumptions:
    type: array
    minItems: 1
    maxItems: 5
    description: each says whose it is, and what falls if it is false
    items: &text {type: string, minLength: 1}
  diagram:
    anyOf:
      - type: object
        additionalProperties: false
        required: [kind, columns, rows]
        properties:
          kind: {enum: [matrix]}
          columns: {type: array, minItems: 1, maxItems: 4, items: *text}
          rows:
            type: array
            minItems: 1
            maxItems: 8
            items:
              type: object
              additionalProperties: false
              required: [label, cells]
              properties:
                label: *text
                cells: {type: array, minItems: 1, maxItems: 4, description: one for each column, items: {type: string}}
      - type: object
        additionalProperties: false
        required: [kind, left, right, points]
        properties:
          kind: {enum: [spectrum]}
          left: *text
          right: *text
          points:
            type: array
            minItems: 1
            maxItems: 8
            items:
              type: object
              additionalProperties: false
              required: [label, position]
              properties:
                label: *text
                position: {type: integer, minimum: 0, maximum: 10, description: 0 is the left pole}
      - type: object
        additionalProperties: false
        required: [kind, steps]
        properties:
          kind: {enum: [loop]}
          steps:
            type: array
            minItems: 1
            maxItems: 6
            description: the last acts on the first
            items:
              type: object
              additionalProperties: false
              required: [label, effect]
              properties:
                label: *text
                effect: {type: string, description: "what it does to the next, such as raises or erodes"}
      - type: object
        additionalProperties: false
        required: [kind, root, branches]
        properties:
          kind: {enum: [tree]}
          root: *text
          branches:
            type: array
            minItems: 1
            maxItems: 5
            items:
              type: object
              additionalProperties: false
              required: [label, leaves]
              properties:
                label: *text
                leaves: {type: array, maxItems: 4, items: *text}
  next_question: *text
  deeper_question: *text
