type: object
additionalProperties: false
required: [context, agreements, disagreements, coherence, decision]
properties:
  context: &text {type: string, minLength: 1}
  agreements: {type: array, items: *text}
  disagreements: {type: array, items: *text}
  coherence:
    type: object
    additionalProperties: false
    required: [X, Y]
    properties: {X: *text, Y: *text}
  decision:
    anyOf:
      - type: object
        additionalProperties: false
        required: [arbitration, choice]
        properties:
          arbitration: *text
          choice: {enum: [X, Y]}
      - type: object
        additionalProperties: false
        required: [options, choice]
        properties:
          options: {type: array, minItems: 2, maxItems: 2, items: *text}
          choice: {enum: [two_options]}
