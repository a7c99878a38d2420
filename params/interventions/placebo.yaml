# As long as the others, with no advice in it. An intervention has to do more than this one does.
prefix: >-
  This request is one of several that are sent during the week. They are numbered, and filed in the
  order in which they arrive.
