# The replicator field of one population, as a target:
#
#   gdcheck test --command "Rscript examples/replicator.R"
#
# To test a function of your own, replace `field`. It needs the package jsonlite.

field <- function(A, x) {
  u <- as.vector(A %*% x)
  x * (u - sum(x * u))
}

input <- file("stdin", "r")
while (length(line <- readLines(input, n = 1))) {
  request <- jsonlite::fromJSON(line)
  reply <- tryCatch(
    list(field = field(request$payoffs, request$x0)),
    error = function(e) list(error = conditionMessage(e))
  )
  # jsonlite keeps 4 decimals unless it is told otherwise.
  cat(jsonlite::toJSON(reply, digits = NA, na = "null", auto_unbox = TRUE), "\n")
  flush(stdout())
}
