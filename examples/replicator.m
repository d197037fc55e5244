% Replicator orbits of one population by ode45, as a target:
%
%   gdcheck test --command "octave-cli --quiet examples/replicator.m"
%
% To test a function of your own, replace `orbit`. It needs Octave 7 or later.
1;

function shares = orbit(A, x0, times)
  field = @(t, x) x .* (A * x - x' * A * x / sum(x));
  [~, shares] = ode45(field, times, x0, odeset("RelTol", 1e-7, "AbsTol", 1e-9));
  if numel(times) == 2  % ode45 then returns every step
    shares = shares([1, end], :);
  end
end

% jsonencode keeps 15 decimals, and so would round a tiny share to zero.
function text = as_json(rows)
  row = ["[", strjoin(repmat({"%.17g"}, 1, columns(rows)), ","), "],"];
  text = regexprep(sprintf(row, rows')(1:end - 1), "NaN|-?Inf", "null");
end

while true
  try
    line = input("", "s");  % fgetl(stdin) would wait for more than one line
  catch
    break
  end
  try
    request = jsondecode(line);
    printf('{"shares": [%s]}\n', as_json(orbit(request.payoffs, request.x0, request.times)));
  catch problem
    disp(jsonencode(struct("error", problem.message)));
  end
  fflush(stdout);
end
