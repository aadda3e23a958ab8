# Writes PROGRAM's man page to OUTPUT from its --help, so that the two cannot disagree.

# The program's output, as text that roff prints unchanged.
function(read_output result)
  execute_process(COMMAND ${PROGRAM} ${ARGN} OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  string(REPLACE "\\" "\\e" text "${text}")
  string(REPLACE "-" "\\-" text "${text}")
  string(REGEX REPLACE "\n([.'])" "\n\\\\&\\1" text "${text}")
  string(REGEX REPLACE "`([^`\n]*)`" "\\\\fB\\1\\\\fR" text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# Indented lines are examples, and blank lines part paragraphs.
function(format_prose text result)
  string(REGEX REPLACE "\n  +([^\n]*)" "\n.RS 4\n.nf\n\\1\n.fi\n.RE" text "${text}")
  string(REPLACE "\n\n" "\n.PP\n" text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

function(describe_subcommand subcommand result)
  read_output(help ${subcommand} --help)
  if(NOT help MATCHES "^Usage: ([^\n]*)\n\n(.*)\n\nOptions:(.*)$")
    message(FATAL_ERROR "The help of '${subcommand}' has an unknown layout")
  endif()
  set(usage "${CMAKE_MATCH_1}")
  set(options "${CMAKE_MATCH_3}")
  format_prose("${CMAKE_MATCH_2}" description)
  string(REGEX REPLACE "\n   +" " " options "${options}") # joins the lines of a wrapped entry
  string(REPLACE "\n\n" "\n.PP\n" options "${options}")
  string(REGEX REPLACE "\n  ([^ ]+) ([A-Z][^ ]*) +" "\n.TP\n.BI \\1 \" \\2\"\n" options "${options}")
  string(REGEX REPLACE "\n  ([^ ]+) +" "\n.TP\n.B \\1\n" options "${options}")
  set(${result} ".SS ${subcommand}\n.B ${usage}\n.PP\n${description}${options}\n" PARENT_SCOPE)
endfunction()

get_filename_component(name ${PROGRAM} NAME)
string(TOUPPER ${name} title)
read_output(version --version)
read_output(help --help)
string(REGEX MATCH "^Usage: ([^\n]*)\n\n(([^.:\n]*).*)\n\nCommands:(.*)\n\n" unused "${help}")
set(usage "${CMAKE_MATCH_1}")
set(summary "${CMAKE_MATCH_3}")
set(listing "${CMAKE_MATCH_4}")
format_prose("${CMAKE_MATCH_2}" description)

set(sections "")
string(REGEX MATCHALL "\n  [a-z]+" subcommands "${listing}")
foreach(subcommand IN LISTS subcommands)
  string(STRIP "${subcommand}" subcommand)
  describe_subcommand(${subcommand} section)
  string(APPEND sections "${section}")
endforeach()

set(other flitwise calibrate)
list(REMOVE_ITEM other ${name})
file(WRITE ${OUTPUT} ".TH ${title} 1 \"\" \"${version}\"
.nh
.ad l
.SH NAME
${name} \\- ${summary}
.SH SYNOPSIS
.B ${usage}
.SH DESCRIPTION
${description}
.SH COMMANDS
${sections}.SH ENVIRONMENT
.TP
.B FLITWISE_PATH
Folders, parted by colons, in which a system's name is sought before the stock database.
.SH EXIT STATUS
0 on success, 1 when a check fails, 2 for bad input, and 3 when there is too little data to say.
.SH SEE ALSO
.BR ${other} (1),
and the manual in
.IR share/doc/flitwise .
")
