type: object
additionalProperties: false
required: [summary, choices, success_criteria, risks, angles]
wanted: [answer, faults]
properties:
  answer: {type: string, minLength: 1, description: "your direct reply to the person, in Markdown"}
  faults:
    type: array
    description: in the brief's own plan, the gravest first
    items:
      type: object
      additionalProperties: false
      required: [fault, workings, severity]
      properties:
        fault: {type: string, minLength: 1, description: one sentence}
        workings: {type: string, minLength: 1, description: the sum or the facts that show it}
        severity: {enum: [decisive, useful, minor]}
  summary: {type: string, minLength: 1, description: "what you would do, then why, in two sentences"}
  choices:
    type: array
    minItems: 1
    description: one for each main decision
    items:
      type: object
      additionalProperties: false
      required: [choice, why]
      properties:
        choice: {type: string, minLength: 1, description: one sentence}
        why: {type: string, minLength: 1, description: one sentence}
  success_criteria:
    type: array
    description: how one would know that your plan worked
    items: {type: string, minLength: 1}
  risks: {type: array, description: of your own plan, items: {type: string, minLength: 1}}
  angles:
    type: array
    minItems: 3
    maxItems: 7
    items:
      type: object
      additionalProperties: false
      required: [move, angle, tag, potential, lightning]
      properties:
        move:
          enum: [inversion, time_shift, nail_test, scale_change, viewpoint_flip, fusion,
                 subtraction, analogy]
        angle: {type: string, minLength: 1, description: one sentence}
        tag: {enum: [to_verify, speculative]}
        potential:
          type: string
          minLength: 1
          description: what it opens up, in at most 15 words or 30 Chinese characters
        lightning: {type: boolean}
