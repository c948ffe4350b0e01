type: object
additionalProperties: false
required: [intent, goal, constraints, prohibitions, success_criteria, failure_criteria,
           room_to_improvise, assumptions, branches, depth, questions]
properties:
  intent: {type: string, minLength: 1, description: one short sentence that cannot be misread}
  goal: {type: string, minLength: 1, description: the end that the decision serves}
  constraints: &lines {type: array, items: {type: string, minLength: 1}}
  prohibitions: *lines
  success_criteria: *lines
  failure_criteria: *lines
  room_to_improvise:
    enum: [low, medium, high]
    description: how far the user lets a plan depart from the brief's options
  assumptions: *lines
  branches:
    type: array
    minItems: 1
    items:
      type: object
      additionalProperties: false
      required: [decision, depends_on]
      properties:
        decision: {type: string, minLength: 1, description: a few words}
        depends_on: {<<: *lines, description: "other decisions in this list, if any"}
  depth: {enum: [low, medium, high], description: of that decision tree}
  questions:
    type: array
    maxItems: 3
    items:
      type: object
      additionalProperties: false
      required: [question, assumption]
      properties:
        question: {type: string, minLength: 1}
        assumption: {type: string, minLength: 1}
