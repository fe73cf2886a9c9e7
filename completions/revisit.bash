# Made from --help by `make completions`; do not edit.
_revisit() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}
  local command=${COMP_WORDS[0]##*/} words='' paths=''
  [[ $word == = ]] && word='' # bash cuts --flag=value in three
  [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $command == revisit ]] && ((COMP_CWORD > 1)) && command=${COMP_WORDS[1]}
  case "$command $before $word" in
    'revisit '*' -'*) words='--help --version' ;;
    'revisit '*) words='ingest sessionize trails predict score timeweights suggest recommend report stats show paths models forget demo' ;;
    'ingest --format '*) words='chromium firefox safari parquet custom safari-export takeout docker json-log jsonl json w3c combined common aws squid csv' ;;
    'ingest --log-format '*) words='' ;;
    'ingest --client-field '*) words='' ;;
    'ingest --column '*) words='' ;;
    'ingest --time-format '*) words='' ;;
    'ingest --timezone '*) words='' ;;
    'ingest --encoding '*) words='' ;;
    'ingest --site '*) words='' ;;
    'ingest --visitor '*) words='ip+agent ip' ;;
    'ingest --query '*) words='keep drop' ;;
    'ingest --anonymize '*) words='' paths=1 ;;
    'ingest --since '*) words='' ;;
    'ingest --until '*) words='' ;;
    'ingest --include '*) words='' ;;
    'ingest --exclude '*) words='' ;;
    'ingest --summary '*) words='' paths=1 ;;
    'ingest --rejects '*) words='' paths=1 ;;
    'ingest --store '*) words='' paths=1 ;;
    'ingest -i '* | 'ingest --input '*) words='' paths=1 ;;
    'ingest -o '* | 'ingest --output '*) words='' paths=1 ;;
    'ingest --as '*) words='jsonl table csv' ;;
    'ingest '*' -'*) words='--format --log-format --client-field --column --time-format --timezone --encoding --site --visitor --query --anonymize --keep-robots --since --until --include --exclude --strict --summary --rejects --store --follow -i --input -o --output --as -v --verbose -h --help' ;;
    'ingest '*) words='chrome chromium edge brave vivaldi opera firefox librewolf waterfox floorp zen safari' paths=1 ;;
    'sessionize --gap '*) words='' ;;
    'sessionize -i '* | 'sessionize --input '*) words='' paths=1 ;;
    'sessionize -o '* | 'sessionize --output '*) words='' paths=1 ;;
    'sessionize --as '*) words='jsonl table csv' ;;
    'sessionize '*' -'*) words='--gap -i --input -o --output --as -v --verbose -h --help' ;;
    'sessionize '*) words='' paths=1 ;;
    'trails -i '* | 'trails --input '*) words='' paths=1 ;;
    'trails -o '* | 'trails --output '*) words='' paths=1 ;;
    'trails --as '*) words='jsonl table csv' ;;
    'trails '*' -'*) words='-i --input -o --output --as -v --verbose -h --help' ;;
    'trails '*) words='' paths=1 ;;
    'predict --task '*) words='start page next path' ;;
    'predict -k '*) words='' ;;
    'predict --freeze '*) words='' ;;
    'predict -i '* | 'predict --input '*) words='' paths=1 ;;
    'predict -o '* | 'predict --output '*) words='' paths=1 ;;
    'predict --as '*) words='jsonl table csv' ;;
    'predict --scope '*) words='user site' ;;
    'predict --alpha '*) words='' ;;
    'predict --update '*) words='visit trail session' ;;
    'predict --decay-per '*) words='trail session' ;;
    'predict --window '*) words='' ;;
    'predict --length '*) words='' ;;
    'predict --support '*) words='' ;;
    'predict --smoothing '*) words='' ;;
    'predict --weights '*) words='' paths=1 ;;
    'predict --seed '*) words='' ;;
    'predict '*' -'*) words='--task -k --freeze --scores --reasons -i --input -o --output --as -v --verbose --scope --fill --no-fill --alpha --update --decay-per --raw --window --symmetric --length --support --smoothing --weights --seed -h --help' ;;
    'predict '*) words='blend recent frequent random st-fr st-co st-rules pp-co pp-seq pp-start pp-rules nb markov frecency most-visited' ;;
    'score -k '*) words='' ;;
    'score --against '*) words='blend recent frequent random st-fr st-co st-rules pp-co pp-seq pp-start pp-rules nb markov frecency most-visited' ;;
    'score --by '*) words='user week position' ;;
    'score --since '*) words='' ;;
    'score -i '* | 'score --input '*) words='' paths=1 ;;
    'score -o '* | 'score --output '*) words='' paths=1 ;;
    'score --as '*) words='jsonl table csv' ;;
    'score '*' -'*) words='-k --against --by --since --cases -i --input -o --output --as -v --verbose -h --help' ;;
    'score '*) words='' paths=1 ;;
    'timeweights --interval '*) words='' ;;
    'timeweights --until '*) words='' ;;
    'timeweights --reference '*) words='' ;;
    'timeweights --top '*) words='' ;;
    'timeweights --smoothing '*) words='' ;;
    'timeweights -i '* | 'timeweights --input '*) words='' paths=1 ;;
    'timeweights -o '* | 'timeweights --output '*) words='' paths=1 ;;
    'timeweights --as '*) words='jsonl table csv' ;;
    'timeweights '*' -'*) words='--interval --until --reference --top --smoothing -i --input -o --output --as -v --verbose -h --help' ;;
    'timeweights '*) words='' paths=1 ;;
    'suggest -m '* | 'suggest --match '*) words='' ;;
    'suggest -k '*) words='' ;;
    'suggest --url '*) words='' ;;
    'suggest --at '*) words='' ;;
    'suggest --user '*) words='' ;;
    'suggest --model '*) words='blend recent frequent random st-fr st-co st-rules pp-co pp-seq pp-start pp-rules nb markov frecency most-visited' ;;
    'suggest --exclude '*) words='' ;;
    'suggest --ignore '*) words='' paths=1 ;;
    'suggest -i '* | 'suggest --input '*) words='' paths=1 ;;
    'suggest -o '* | 'suggest --output '*) words='' paths=1 ;;
    'suggest --as '*) words='jsonl table csv plain html' ;;
    'suggest '*' -'*) words='-m --match -k --url --at --user --model --exclude --ignore -i --input -o --output --as -v --verbose -h --help' ;;
    'suggest '*) words='chrome chromium edge brave vivaldi opera firefox librewolf waterfox floorp zen safari' paths=1 ;;
    'recommend --after '*) words='' ;;
    'recommend -k '*) words='' ;;
    'recommend --model '*) words='blend recent frequent random st-fr st-co st-rules pp-co pp-seq pp-start pp-rules nb markov frecency most-visited' ;;
    'recommend --min-visitors '*) words='' ;;
    'recommend --exclude '*) words='' ;;
    'recommend --rules '*) words='' paths=1 ;;
    'recommend -i '* | 'recommend --input '*) words='' paths=1 ;;
    'recommend -o '* | 'recommend --output '*) words='' paths=1 ;;
    'recommend --as '*) words='jsonl table csv json' ;;
    'recommend --alpha '*) words='' ;;
    'recommend --update '*) words='visit trail session' ;;
    'recommend --decay-per '*) words='trail session' ;;
    'recommend --window '*) words='' ;;
    'recommend --length '*) words='' ;;
    'recommend --support '*) words='' ;;
    'recommend --smoothing '*) words='' ;;
    'recommend --weights '*) words='' paths=1 ;;
    'recommend --seed '*) words='' ;;
    'recommend '*' -'*) words='--after -k --model --min-visitors --exclude --rules -i --input -o --output --as -v --verbose --alpha --update --decay-per --raw --window --symmetric --length --support --smoothing --weights --seed -h --help' ;;
    'recommend '*) words='' paths=1 ;;
    'report -i '* | 'report --input '*) words='' paths=1 ;;
    'report -o '* | 'report --output '*) words='' paths=1 ;;
    'report '*' -'*) words='-i --input -o --output -v --verbose -h --help' ;;
    'report '*) words='' paths=1 ;;
    'stats --by '*) words=user ;;
    'stats --top '*) words='' ;;
    'stats -i '* | 'stats --input '*) words='' paths=1 ;;
    'stats -o '* | 'stats --output '*) words='' paths=1 ;;
    'stats --as '*) words='jsonl table csv' ;;
    'stats '*' -'*) words='--by --top -i --input -o --output --as -v --verbose -h --help' ;;
    'stats '*) words='' paths=1 ;;
    'show --user '*) words='' ;;
    'show --session '*) words='' ;;
    'show --since '*) words='' ;;
    'show --until '*) words='' ;;
    'show --last '*) words='' ;;
    'show -i '* | 'show --input '*) words='' paths=1 ;;
    'show -o '* | 'show --output '*) words='' paths=1 ;;
    'show --as '*) words='jsonl table csv' ;;
    'show '*' -'*) words='--user --session --since --until --last -i --input -o --output --as -v --verbose -h --help' ;;
    'show '*) words='' paths=1 ;;
    'paths --length '*) words='' ;;
    'paths --from '*) words='' ;;
    'paths --through '*) words='' ;;
    'paths --to '*) words='' ;;
    'paths --top '*) words='' ;;
    'paths -i '* | 'paths --input '*) words='' paths=1 ;;
    'paths -o '* | 'paths --output '*) words='' paths=1 ;;
    'paths --as '*) words='jsonl table csv' ;;
    'paths '*' -'*) words='--longest --length --from --through --to --top -i --input -o --output --as -v --verbose -h --help' ;;
    'paths '*) words='' paths=1 ;;
    'models -o '* | 'models --output '*) words='' paths=1 ;;
    'models --as '*) words='jsonl table csv' ;;
    'models '*' -'*) words='-o --output --as -h --help' ;;
    'models '*) words='' ;;
    'forget --url '*) words='' ;;
    'forget --user '*) words='' ;;
    'forget --before '*) words='' ;;
    'forget '*' -'*) words='--url --user --before --dry-run -v --verbose -h --help' ;;
    'forget '*) words=path ;;
    'demo --visits '*) words='' ;;
    'demo --lines '*) words='' ;;
    'demo --visitors '*) words='' ;;
    'demo --pages '*) words='' ;;
    'demo --days '*) words='' ;;
    'demo --session-pages '*) words='' ;;
    'demo --drift '*) words='' ;;
    'demo --seed '*) words='' ;;
    'demo -o '* | 'demo --output '*) words='' paths=1 ;;
    'demo --as '*) words='jsonl table csv' ;;
    'demo '*' -'*) words='--visits --lines --visitors --pages --days --session-pages --drift --seed -o --output --as -h --help' ;;
    'demo '*) words='person site' ;;
  esac
  local listed=${word%"${word##*,}"} # all but the last of a comma list
  # shellcheck disable=SC2207 # the words hold no spaces
  COMPREPLY=($(compgen -P "$listed" -W "$words" -- "${word##*,}"))
  if [[ $paths ]]; then
    compopt -o filenames 2>/dev/null
    while IFS= read -r paths; do COMPREPLY+=("$paths"); done < <(compgen -f -- "$word")
  fi
}
complete -F _revisit revisit ingest sessionize trails predict score timeweights
