"""What local models have done, for a bar to show while a batch's replies are in the making."""

#: Running totals. Only the thread that runs the model adds to them, and no key is ever added.
done = {"tiles encoded": 0, "tokens written": 0}
